"""What every kind of model stands on. Nothing here imports PyTorch until it is called."""
