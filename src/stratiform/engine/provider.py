"""The provider block: its arguments, and the settings that come of them and the environment."""

import os
import threading
from collections.abc import Mapping

from stratiform.cloud import SERVICES, Access, Cloud
from stratiform.cloud.access import DEFAULT_SCOPES, Federation
from stratiform.engine import storage
from stratiform.engine.clean import clean
from stratiform.engine.remedies import Remedies
from stratiform.schema import Codec, Declaration, block, flag, mapping, strings, text
from stratiform.schema.checks import LABEL, duration, matches
from stratiform.schema.codecs import SHORT_NAME, each, scope_url
from stratiform.schema.common import DELETION_POLICIES
from stratiform.schema.rules import conflicts
from stratiform.schema.spelling import region_of, seconds
from stratiform.values import UNKNOWN, Problem, State, Value, as_strings, as_text, as_text_map, first, known

_TRIMMED = Codec(clean=str.strip)
_URL = matches(r"https?://[^\s/@]+(/\S*)?", "a URL such as https://dataproc.googleapis.com/v1/")
_ADDRESSES = {name: service.endpoint for name, service in SERVICES.items()} | {"storage": storage.ENDPOINT}
_ENDPOINTS = {service: f"{service}_custom_endpoint" for service in _ADDRESSES}

# fmt: off
PROVIDER = Declaration("stratiform", "Manages Dataproc, Composer, Compute and Cloud DNS resources.", [
    text("project", "The project of resources that name none.", codec=SHORT_NAME),
    text("region", "The region of resources that name none. Defaults to the region of `zone`.", codec=SHORT_NAME),
    text("zone", "The zone of resources that name none.", codec=SHORT_NAME),
    text("credentials",
         "A JSON key: its file's path, or its text. Without this or `access_token`, application default credentials "
         "are used.", sensitive=True, codec=_TRIMMED),
    text("access_token", "An OAuth access token, or the path of a file that holds one. It is never renewed.",
         sensitive=True, codec=_TRIMMED),
    block("external_credentials",
            "Workload identity federation, with an identity token that the configuration supplies.", [
        text("audience", "The full name of the workload identity pool's provider.", required=True, codec=_TRIMMED),
        text("service_account_email", "The email of the service account to act as.", required=True, codec=SHORT_NAME),
        text("identity_token", "The JSON web token from your identity provider.",
             required=True, sensitive=True, codec=_TRIMMED),
    ]),
    text("impersonate_service_account", "The email of a service account to act as.", codec=SHORT_NAME),
    strings("impersonate_service_account_delegates", "The chain of service accounts that leads to that one."),
    strings("scopes", "The OAuth scopes to ask for. Defaults to cloud-platform and userinfo.email.",
            codec=each(Codec(clean=scope_url))),
    mapping("default_labels", "Labels for every resource that takes labels.", check=LABEL),
    flag("add_terraform_attribution_label",
         "Whether resources get the label `goog-terraform-provisioned`. Defaults to true."),
    text("terraform_attribution_label_addition_strategy",
         "Whether only new resources get that label, the default, or all.", choices=("CREATION_ONLY", "PROACTIVE")),
    text("billing_project", "The project whose quota pays for calls, when `user_project_override` is on.",
         codec=SHORT_NAME),
    flag("user_project_override", "Charge calls to `billing_project`, or else to each resource's project."),
    text("deletion_policy", "The `deletion_policy` of resources that set none.", choices=DELETION_POLICIES),
    text("request_reason", "A justification that Google writes to its audit logs.", codec=_TRIMMED),
    text("request_timeout", "The limit for one request, and for one read with its retries. Defaults to 120s.",
         check=duration()),
    text("poll_interval", "A fixed gap between looks at an operation. By default the gap starts short and grows.",
         check=duration()),
    flag("preflight", "Whether a plan to create something looks up what would make the create fail. Defaults to true.",
         not_in_upstream=True),
    *(text(name, f"Another address for `{_ADDRESSES[service]}`.", check=_URL, codec=_TRIMMED)
      for service, name in _ENDPOINTS.items()),
], rules=(conflicts("credentials", "access_token"), conflicts("credentials", "external_credentials"),
          conflicts("access_token", "external_credentials")))
# fmt: on

VARIABLES = {
    "project": ("GOOGLE_PROJECT", "GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT", "CLOUDSDK_CORE_PROJECT"),
    "region": ("GOOGLE_REGION", "GCLOUD_REGION", "CLOUDSDK_COMPUTE_REGION"),
    "zone": ("GOOGLE_ZONE", "GCLOUD_ZONE", "CLOUDSDK_COMPUTE_ZONE"),
    "credentials": ("GOOGLE_CREDENTIALS", "GOOGLE_CLOUD_KEYFILE_JSON", "GCLOUD_KEYFILE_JSON"),
    "access_token": ("GOOGLE_OAUTH_ACCESS_TOKEN",),
    "impersonate_service_account": ("GOOGLE_IMPERSONATE_SERVICE_ACCOUNT",),
    "billing_project": ("GOOGLE_BILLING_PROJECT",),
    "user_project_override": ("USER_PROJECT_OVERRIDE",),
    "request_reason": ("CLOUDSDK_CORE_REQUEST_REASON",),
} | {name: (f"GOOGLE_{name.upper()}",) for name in _ENDPOINTS.values()}
"""The environment variables that stand in for an omitted argument; the first one set wins."""

_SECRETS = ("access_token", "external_credentials", "credentials")
"""The ways to sign in. The first one that is set is used."""
_NEEDED_TO_CALL = (
    *_SECRETS,
    "impersonate_service_account",
    "impersonate_service_account_delegates",
    "scopes",
    "billing_project",
    "user_project_override",
    *_ENDPOINTS.values(),
)


class Provider:
    """A configured provider. Any setting may be UNKNOWN at plan."""

    def __init__(
        self,
        config: Mapping[str, Value],
        environment: Mapping[str, str] = os.environ,
        stop: threading.Event | None = None,
        remedies: Remedies | None = None,
        machine_account: str | None = None,
        origin: str = "",
    ) -> None:
        """`origin` is the front end's own name for the setting that holds the key or the token, for messages."""
        self.remedies = remedies or Remedies()
        self._machine_account, self._origin = machine_account, origin
        self.settings = _settings(config, environment)
        self.awaited = [name for name in _NEEDED_TO_CALL if not known(self.settings[name])]
        """The unknown settings without which no call may be made."""
        self._cloud = None if self.awaited else Cloud(self._access(config, environment), stop)

    @property
    def cloud(self) -> Cloud:
        if self._cloud is None:
            detail = f"`{self.awaited[0]}` depends on something that is not applied yet, so Google cannot be asked."
            raise Problem("The provider's configuration is not known yet", detail)
        return self._cloud

    def _access(self, config: Mapping[str, Value], environment: Mapping[str, str]) -> Access:
        settings = self.settings
        federation = as_text_map(first(settings["external_credentials"]))

        def text_of(name: str) -> str | None:
            return as_text(settings[name]) or None

        return Access(
            endpoints={service: text_of(name) for service, name in _ENDPOINTS.items()},
            credentials=text_of("credentials"),
            access_token=text_of("access_token"),
            impersonate=text_of("impersonate_service_account"),
            delegates=tuple(as_strings(settings["impersonate_service_account_delegates"])),
            scopes=tuple(as_strings(settings["scopes"]) or DEFAULT_SCOPES),
            billing_project=text_of("billing_project"),
            user_project_override=bool(settings["user_project_override"]),
            request_reason=text_of("request_reason"),
            request_timeout=seconds(as_text(settings["request_timeout"])) or 120,
            poll_interval=seconds(as_text(settings["poll_interval"])),
            federation=Federation(**federation) if federation else None,
            quota_project=environment.get("GOOGLE_CLOUD_QUOTA_PROJECT", "").strip(),
            origin=self._origin or _origin(config, environment),
            machine_account=self._machine_account,
        )


def _origin(config: Mapping[str, Value], environment: Mapping[str, str]) -> str:
    """The argument or variable that signs us in, or "" if application default credentials do."""
    arguments = [f"`{name}`" for name in _SECRETS if config.get(name)]
    variables = [variable for name in _SECRETS for variable in VARIABLES.get(name, ()) if environment.get(variable)]
    return next(iter(arguments + variables), "")


def _settings(config: Mapping[str, Value], environment: Mapping[str, str]) -> State:
    settings = State(PROVIDER.blank() | {name: value for name, value in config.items() if value != ""})
    # A key in the configuration must not lose to a token in the environment.
    names_a_secret = any(settings[name] for name in _SECRETS)
    for name, variables in VARIABLES.items():
        if settings[name] is None and not (names_a_secret and name in _SECRETS):
            settings[name] = next(filter(None, map(environment.get, variables)), None)
    if isinstance(settings["user_project_override"], str):
        settings["user_project_override"] = settings["user_project_override"].lower() in ("1", "t", "true")
    settings = clean(PROVIDER.fields, settings)
    if not settings["region"] and settings["zone"]:
        settings["region"] = UNKNOWN if settings["zone"] is UNKNOWN else region_of(as_text(settings["zone"]))
    return settings
