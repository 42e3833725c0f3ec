"""The CANMT model: its shape, network, vocabularies and folder."""
