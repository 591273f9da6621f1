"""A STAND-IN for Knative Serving's controllers and webhook. It is not Knative, and it runs no containers.

It does what a restore can observe of release 1.23, traps included. tests/conformance holds it to that: those tests
pass on real Knative too. Reasons, and the few words of a refusal that clients match on, are spelled as Knative's.
"""
