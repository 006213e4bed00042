"""From a file to analysed programs: hosts, includes, configurations, pairs and links."""
