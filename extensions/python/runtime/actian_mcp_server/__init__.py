"""Lets extensions that were written for the Actian MCP Server run unchanged."""
