def test_client_config(driver):
    driver.settings |= {"default_labels": {"team": "data"}, "access_token": "secret"}
    state, _ = driver.read("google_client_config", {})
    assert (state["project"], state["zone"], state["access_token"]) == ("demo", "us-central1-a", "secret")
    assert state["default_labels"] == {"team": "data"}
