# Included by the top-level Makefile.am. Installs what is neither a program nor a man page.

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = packaging/completions/bamsift

# Whole folders, so that no new page or workflow is left out.
install-data-local:
	cd $(srcdir) && find docs workflows -name '.*' -prune -o -name __pycache__ -prune -o -type f \
		-exec install -D -m 644 {} '$(DESTDIR)$(docdir)/{}' ';'

uninstall-local:
	rm -rf '$(DESTDIR)$(docdir)/docs' '$(DESTDIR)$(docdir)/workflows'

dist_doc_DATA = README.md
EXTRA_DIST += docs workflows packaging/Dockerfile packaging/build-deb packaging/conda packaging/debian

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +
