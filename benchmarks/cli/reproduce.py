def reproduce() -> None:
    """Reproduce the paper's tables."""
