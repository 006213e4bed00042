"""Real Chromium and Mesa as judges. Nothing here uses shadertool."""
