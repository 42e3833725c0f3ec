"""What all neural models here share: devices, batches and weights."""
