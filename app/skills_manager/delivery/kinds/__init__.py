"""One module for each kind of pack. `delivery.kind` says what a module has to offer."""
