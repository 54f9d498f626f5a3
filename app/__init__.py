"""The engine and the command line. Nothing here but main.py knows about Qt."""
