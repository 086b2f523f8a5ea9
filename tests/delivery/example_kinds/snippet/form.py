from skills_manager.library.editing.kind_fields import Box, Form


def form():
    return Form("Trigger", [Box("prefix", "Prefix")])
