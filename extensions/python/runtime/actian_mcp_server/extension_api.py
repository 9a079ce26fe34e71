"""The same module as countersign.extension_api."""

import sys

from countersign import extension_api

sys.modules[__name__] = extension_api
