"""The jobs that both the window and the commands run."""
