"""The search for the smallest change that meets a policy.

choosing   sets the test nodes aside, runs the trials, picks one and checks it once
families   what is tried, given how the model will be served
bench      trains the user's backbone on a candidate, without the test nodes' labels
tilts      closes in on the sample weights that even out what is left
found      what comes back
"""
