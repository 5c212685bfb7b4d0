site_name: Stratiform
strict: true
# The hooks give the site the repository's layout, so the paths below start at its root.
hooks: [tools/site.py]
theme:
  name: readthedocs
  highlightjs: false # It would be loaded from another host.
  navigation_depth: 2
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: README.md
  - Try it: docs/try-it.md
  - Install it:
      - docs/installing.md
      - docs/signing-in.md
      - docs/permissions.md
      - docs/guides/ci.md
  - Adopt a configuration:
      - docs/adopting.md
      - docs/beta.md
      - docs/differences.md
  - Guides:
      - docs/guides/node-dns.md
      - docs/guides/secondary-workers-gpus.md
      - docs/guides/composer-kubernetes.md
      - docs/guides/several-interfaces.md
      - docs/guides/dns-records.md
      - The template module: modules/instance_template/README.md
      - The VM module: modules/compute_instance/README.md
  - The sandbox:
      - docs/sandbox.md
      - docs/guides/spark-jobs.md
      - docs/sandbox-data-services.md
      - docs/sandbox-compute.md
      - docs/sandbox-other-services.md
      - docs/sandbox-methods.md
  - Ansible and InSpec:
      - docs/guides/ansible.md
      - docs/guides/inspec.md
  - When something fails:
      - docs/troubleshooting.md
      - docs/failures.md
      - docs/live-check.md
  - Reference:
      - The provider and its types: docs/index.md
      - docs/api-coverage.md
      - docs/compatibility.md
      - CHANGELOG.md
      - docs/performance.md
  - Contributing:
      - docs/architecture.md
      - CONTRIBUTING.md
      - docs/releasing.md
      - SECURITY.md
