"""Training networks with torch. Nothing else in `model` imports it, bar the stock layers."""
