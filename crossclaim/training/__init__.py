"""Trainers and scorers behind `crossclaim train` and `crossclaim evaluate`."""
