"""Publishes, pulls and acks with the client that OpenAPI Generator makes."""

import json
import os

import posthorn

VHOST, QUEUE = "/", "python/orders"
ORDER = {"id": 9007199254740993, "item": "café"}


def main() -> None:
    api = posthorn.ApiClient(
        posthorn.Configuration(
            host=os.environ["POSTHORN_URL"], username="admin", password=os.environ["POSTHORN_ADMIN_PASSWORD"]
        )
    )
    queues, messages, consuming = posthorn.QueuesApi(api), posthorn.MessagesApi(api), posthorn.ConsumingApi(api)

    queues.declare_queue(VHOST, QUEUE, posthorn.QueueSpec())
    assert messages.publish(VHOST, posthorn.Message(routing_key=QUEUE, body=ORDER, headers={"tier": 1})).routed
    assert messages.publish(VHOST, posthorn.Message(routing_key=QUEUE, body_base64="//4AgA==")).routed

    text, binary = consuming.pull(VHOST, QUEUE, posthorn.PullRequest(max=10, wait_ms=10_000)).messages
    assert json.loads(text.body) == ORDER, text
    assert text.headers == {"tier": 1}, text
    assert binary.body_base64 == "//4AgA==", binary

    results = consuming.ack(VHOST, QUEUE, posthorn.AckRequest(leases=[text.lease, binary.lease])).results
    assert [result.ok for result in results] == [True, True], results
    assert queues.get_queue(VHOST, QUEUE).totals.acked == 2

    try:
        messages.publish(VHOST, posthorn.Message(routing_key="nowhere", body="lost?"))
    except posthorn.ApiException as refusal:
        assert json.loads(refusal.body)["code"] == "no_route", refusal
    else:
        raise AssertionError("an unroutable message was confirmed")
    print("Python: published, pulled and acked")


if __name__ == "__main__":
    main()
