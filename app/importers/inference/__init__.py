"""From two or more requests to the template, conversation and traffic behind them."""
