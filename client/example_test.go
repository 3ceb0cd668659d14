package client_test

import (
	"context"
	"log"
	"os"
	"os/signal"

	"github.com/posthorn-mq/posthorn/client"
	"github.com/posthorn-mq/posthorn/client/openapi"
	"github.com/posthorn-mq/posthorn/model"
)

func Example() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	c, err := client.New(client.Config{Token: os.Getenv("POSTHORN_TOKEN")})
	if err == nil {
		_, err = c.PublishWithResponse(ctx, "/", nil, openapi.Message{RoutingKey: new("orders"), Body: []byte(`{"id": 42}`)})
	}
	if err == nil {
		err = c.Consume(ctx, client.ConsumeOptions{Queue: "orders"}, func(_ context.Context, d *model.Delivery) model.Settlement {
			log.Printf("%s", d.Body)
			return model.Settlement{Verb: model.Ack}
		})
	}
	if err != nil {
		log.Print(err)
	}
}
