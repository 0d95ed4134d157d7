"""How good a model is: in training, in a backtest and in use."""
