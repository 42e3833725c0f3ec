"""What COMET, BLEURT and BERTScore share, and their models, which import torch."""
