"""The files that debiasing hands over, and the folder that they go in."""
