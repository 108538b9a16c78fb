"""What every kind of model stands on. Nothing here imports PyTorch until it is called.

Start with `errors` and `settings`, which say how a mistake is told and how a setting is declared. `storage` and
`checkpoint` write files, and `migrations` has what older files need.
"""
