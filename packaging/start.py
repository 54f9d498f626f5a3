"""What the frozen app runs. Its worker processes start here too."""

from multiprocessing import freeze_support

from cachewright.app.main import main

if __name__ == "__main__":
    freeze_support()
    main()
