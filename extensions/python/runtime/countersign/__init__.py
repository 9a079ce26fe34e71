"""The side of Countersign that Python extensions see: countersign.extension_api."""
