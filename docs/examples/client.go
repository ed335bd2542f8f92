// go run client.go ADDRESS SET KEY...: asks a set that Redis or Valkey serves.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/redis/go-redis/v9"
)

func main() {
	client := redis.NewClient(&redis.Options{Addr: os.Args[1]})
	defer client.Close()
	for _, key := range os.Args[3:] {
		maybe, err := client.Do(context.Background(), "XP.EXISTS", os.Args[2], key).Bool()
		if err != nil {
			log.Fatalf("%s: %v", key, err)
		}
		fmt.Println(key, maybe)
	}
}
