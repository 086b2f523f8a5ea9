def check_settings(fields):
    if not fields.text("prefix"):
        raise fields.problem("kind", "A snippet needs a `prefix`.", "Add one.")
