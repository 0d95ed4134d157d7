"""Classifiers behind scikit-learn's interface, for challengers and studies. No night needs them."""
