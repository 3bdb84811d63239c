from fairgate.cli import main

raise SystemExit(main())
