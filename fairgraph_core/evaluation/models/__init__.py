"""The backbones, and the loop that trains them."""
