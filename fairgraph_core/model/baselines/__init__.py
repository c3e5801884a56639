"""Other ways to a fairer model, which a comparison sets beside ours."""
