"""The statistics of the published method: screening, discriminant, logit, probit and cut-offs."""
