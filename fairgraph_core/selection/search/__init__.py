"""The search for the most accurate model that meets a policy.

choosing     sets the test nodes aside, and hides their labels
exploring    tries the candidates in turn, and keeps one blend
families     what is tried, given how the model will be served
candidates   trains the backbone on a candidate, at several strengths of the sample weights
blending     the blend of those networks that lands on the limit
checking     the one check of that model, and the price of each option
found        what comes back
"""
