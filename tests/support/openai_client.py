import openai


def connect(url, key="anything"):
    # Each request takes a new connection, and so may reach either worker.
    headers = {"Connection": "close"}
    return openai.OpenAI(base_url=f"{url}/v1", api_key=key, max_retries=0, default_headers=headers)
