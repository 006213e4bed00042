"""Every place that means the same name: for references, and for a rename that breaks nothing."""
