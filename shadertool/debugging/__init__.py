"""Says why a picture is as it is, by drawing instrumented copies of its shaders."""
