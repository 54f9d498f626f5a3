"""The savings report, and the charts that it shares with Present."""
