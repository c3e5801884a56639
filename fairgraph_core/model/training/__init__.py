"""Training networks: the fused backbones by their own gradients, and any other with torch."""
