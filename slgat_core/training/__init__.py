"""Training: pre-train, then self-train. Start reading at `loop.py`."""
