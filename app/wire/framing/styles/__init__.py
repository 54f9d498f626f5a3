"""How each kind of model is shown its tools, calls and results.

No provider documents these. Each is the spelling whose token count matches recorded usage.
"""
