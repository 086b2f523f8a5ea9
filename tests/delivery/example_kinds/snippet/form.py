from skills_manager.library.kind_fields import Box, Form


def form():
    return Form("Trigger", [Box("prefix", "Prefix")])
