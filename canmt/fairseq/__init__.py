"""Reads fairseq Transformer checkpoints, without fairseq."""
