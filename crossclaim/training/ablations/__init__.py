"""Ablation experiments on both configurations."""
