"""Resource Manager, IAM and Service Usage."""

PROJECT = "/crm/v1/projects/demo"
ACCOUNTS = "/iam/v1/projects/demo/serviceAccounts"
SERVICES = "/serviceusage/v1/projects/demo/services"


def test_a_project_answers_to_its_number(sandbox):
    project = sandbox.api("GET", PROJECT)
    assert sandbox.api("GET", f"/crm/v1/projects/{project['projectNumber']}") == project
    assert sandbox.refusal("GET", "/crm/v1/projects/42").status == 404


def test_a_policy_is_merged_checked_and_guarded_by_its_etag(sandbox):
    def viewers(*groups, **policy):
        return {"policy": {"bindings": [{"role": "roles/viewer", "members": group} for group in groups], **policy}}

    etag = sandbox.api("POST", f"{PROJECT}:getIamPolicy")["etag"]
    twice = viewers(["user:b@example.com"], ["user:a@example.com", "user:b@example.com"], etag=etag)
    stored = sandbox.api("POST", f"{PROJECT}:setIamPolicy", twice)
    assert stored["bindings"] == [{"role": "roles/viewer", "members": ["user:a@example.com", "user:b@example.com"]}]
    assert sandbox.refusal("POST", f"{PROJECT}:setIamPolicy", twice).error["status"] == "ABORTED"
    assert "prefix" in sandbox.refusal("POST", f"{PROJECT}:setIamPolicy", viewers(["a@example.com"])).message
    assert sandbox.api("POST", f"{PROJECT}:getIamPolicy") == stored


def test_an_organisation_policy_holds_for_one_project_until_cleared(sandbox):
    constraint = {"constraint": "constraints/compute.vmExternalIpAccess"}

    def effective(project):
        return sandbox.api("POST", f"/crm/v1/projects/{project}:getEffectiveOrgPolicy", constraint)["listPolicy"]

    sandbox.api("POST", f"{PROJECT}:setOrgPolicy", {"policy": {**constraint, "listPolicy": {"allValues": "DENY"}}})
    assert (effective("demo"), effective("other")) == ({"allValues": "DENY"}, {"allValues": "ALLOW"})
    assert len(sandbox.api("POST", f"{PROJECT}:listOrgPolicies")["policies"]) == 1
    assert sandbox.refusal("POST", f"{PROJECT}:setOrgPolicy", {"policy": constraint}).status == 400
    sandbox.api("POST", f"{PROJECT}:clearOrgPolicy", constraint)
    assert effective("demo") == {"allValues": "ALLOW"}


def test_a_service_account(sandbox):
    account = sandbox.api("POST", ACCOUNTS, {"accountId": "worker", "serviceAccount": {"displayName": "Nodes"}})
    path = f"/iam/v1/{account['name']}"
    assert account["email"] == "worker@demo.iam.gserviceaccount.com"
    assert sandbox.api("GET", f"/iam/v1/projects/-/serviceAccounts/{account['uniqueId']}") == account
    assert sandbox.refusal("GET", f"/iam/v1/projects/other/serviceAccounts/{account['email']}").status == 404
    assert sandbox.refusal("POST", ACCOUNTS, {"accountId": "worker"}).status == 409
    assert sandbox.refusal("POST", ACCOUNTS, {"accountId": "tiny"}).status == 400

    patched = sandbox.api("PATCH", path, {"serviceAccount": {"description": "Runs jobs"}, "updateMask": "description"})
    assert (patched["displayName"], patched["description"]) == ("Nodes", "Runs jobs")
    sandbox.api("POST", f"{path}:disable")
    assert sandbox.api("GET", path)["disabled"] is True


def test_a_new_account_does_not_inherit_the_policy_of_its_namesake(sandbox):
    path = "/iam/v1/" + sandbox.api("POST", ACCOUNTS, {"accountId": "worker"})["name"]
    binding = {"role": "roles/iam.serviceAccountUser", "members": ["user:a@example.com"]}
    assert sandbox.api("POST", f"{path}:setIamPolicy", {"policy": {"bindings": [binding]}})["bindings"] == [binding]
    sandbox.api("DELETE", path)
    sandbox.api("POST", ACCOUNTS, {"accountId": "worker"})
    assert "bindings" not in sandbox.api("POST", f"{path}:getIamPolicy")


def test_enabling_and_disabling_a_service(sandbox):
    dns = f"{SERVICES}/dns.googleapis.com"
    assert sandbox.refusal("POST", f"{dns}:disable").error["status"] == "FAILED_PRECONDITION"
    operation = sandbox.api("POST", f"{dns}:enable")
    assert "done" not in operation
    assert sandbox.api("GET", f"/serviceusage/v1/{operation['name']}")["response"]["service"]["state"] == "ENABLED"
    assert sandbox.api("GET", SERVICES, filter="state:ENABLED")["services"] == [sandbox.api("GET", dns)]
    sandbox.api("POST", f"{dns}:disable")
    assert sandbox.api("GET", dns)["state"] == "DISABLED"
