# `make install`, `make uninstall` and `make dist`. See docs/install.md.
PREFIX ?= /usr/local
BINDIR = $(PREFIX)/bin
LIBDIR = $(PREFIX)/lib
INCLUDEDIR = $(PREFIX)/include
MANDIR = $(PREFIX)/share/man

# What a program links after libsizevars.a. The last three are for a FLINT that is static too.
STATIC_LIBS = $(filter -L%,$(LDFLAGS)) $(if $(filter 0,$(FLINT)),-lgmp,-lflint -lmpfr -lgmp -lm -lpthread)

quoted = '$(subst ','\'',$(1))'
INSTALL_SETTINGS = $(foreach name,BUILD VERSION SONAME STATIC_LIBS DESTDIR PREFIX BINDIR LIBDIR INCLUDEDIR MANDIR, \
	$(name)=$(call quoted,$($(name))))

.PHONY: install uninstall dist
install: all
install uninstall:
	@$(INSTALL_SETTINGS) sh src/tools/install/install.sh $@

DIST_NAME := sizevars-$(VERSION)
DIST_CONTENTS := .ci .clang-format .clang-tidy .gitignore .ruff.toml CHANGELOG.md CMakeLists.txt LICENSE MANIFEST.in Makefile \
	README.md docs fuzz include pyproject.toml rules setup.py src tests
DIST_LITTER := __pycache__ *.egg-info .*_cache *.o *.so *.swp *.orig *.rej build
# The year 2000: a wheel cannot hold a file from before 1980.
SOURCE_DATE_EPOCH ?= 946684800

# The bytes depend on the files' names, contents and executable bits alone.
dist:
	@mkdir -p $(BUILD)
	@tar --create --file=$(BUILD)/$(DIST_NAME).tar --format=ustar --sort=name --hard-dereference \
		--mtime=@$(SOURCE_DATE_EPOCH) --owner=0 --group=0 --numeric-owner --mode=a-st,u=rwX,go=rX \
		--exclude-backups $(DIST_LITTER:%=--exclude='%') --transform='s,^,$(DIST_NAME)/,S' $(DIST_CONTENTS)
	@gzip -9 --no-name --force $(BUILD)/$(DIST_NAME).tar
	@echo $(BUILD)/$(DIST_NAME).tar.gz

WHEEL_PYTHON ?= 3.13
.PHONY: wheel
wheel:
	@sh src/tools/install/wheel.sh "$$($(MAKE) -s --no-print-directory dist)" $(WHEEL_PYTHON) \
		$(call quoted,$(abspath $(or $(SIZEVARS_CI_TOOLS),build/tools))/wheel-$(WHEEL_PYTHON)) $(BUILD)/wheels
