"""The verdict model: retrieval, NLI, RST-GAT and stance aggregation."""
