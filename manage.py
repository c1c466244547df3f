#!/usr/bin/env python
from sagaops.cli import main

if __name__ == "__main__":
    main()
