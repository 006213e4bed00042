"""What each name in one shader stands for, in every `#if` branch. Editors ask this."""
