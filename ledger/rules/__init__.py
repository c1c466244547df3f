"""Every decision about a run, with no Django, clock or network.

`next_move` chooses, and `advance` carries its choices out on a snapshot until the outside world is needed.
`evidence` folds in what participants say and `decisions` what people say; `allowed` lists which of those a
person may take now. The engine, the console's buttons and previews, and the simulator all come through here.
"""
