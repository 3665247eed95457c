package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"sync/atomic"
)

type message struct {
	Version string          `json:"jsonrpc"`
	ID      int32           `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *rpcError       `json:"error,omitempty"`
}

type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *rpcError) Error() string { return e.Message }

// A handler answers one callback. Each runs in a goroutine of its own.
type handler func(method string, params json.RawMessage) (any, error)

// A server is one `nigari serve` process.
type server struct {
	process *exec.Cmd
	input   io.WriteCloser
	writing sync.Mutex
	last    atomic.Int32
	waiting sync.Map // from a request's id to its chan message
	ended   chan struct{}
}

func startServer(program string, handle handler) (*server, error) {
	process := exec.Command(program, "serve")
	process.Stderr = os.Stderr
	input, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, err
	}
	s := &server{process: process, input: input, ended: make(chan struct{})}
	go s.read(bufio.NewReader(output), handle)
	return s, nil
}

// close cancels everything, and waits for the process to end.
func (s *server) close() error {
	err := s.input.Close()
	<-s.ended
	return errors.Join(err, s.process.Wait())
}

func (s *server) call(method string, params, result any) error {
	encoded, err := json.Marshal(params)
	if err != nil {
		return err
	}
	id, reply := s.last.Add(1), make(chan message, 1)
	s.waiting.Store(id, reply)
	if err := s.write(message{ID: id, Method: method, Params: encoded}); err != nil {
		return err
	}
	select {
	case response := <-reply:
		if response.Error != nil {
			return response.Error
		}
		return json.Unmarshal(response.Result, result)
	case <-s.ended:
		return errors.New("nigari has ended")
	}
}

func (s *server) write(m message) error {
	m.Version = "2.0"
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	_, err = fmt.Fprintf(s.input, "Content-Length: %d\r\n\r\n%s", len(body), body)
	return err
}

func (s *server) read(output *bufio.Reader, handle handler) {
	defer close(s.ended)
	for {
		m, err := readMessage(output)
		switch {
		case err != nil:
			return
		case m.Method == "":
			if reply, ok := s.waiting.LoadAndDelete(m.ID); ok {
				reply.(chan message) <- m
			}
		case m.ID != 0:
			go s.answer(m, handle)
		}
	}
}

func readMessage(output *bufio.Reader) (m message, err error) {
	header, err := textproto.NewReader(output).ReadMIMEHeader()
	if err != nil {
		return m, err
	}
	length, err := strconv.Atoi(header.Get("Content-Length"))
	if err != nil {
		return m, err
	}
	body := make([]byte, length)
	if _, err := io.ReadFull(output, body); err != nil {
		return m, err
	}
	err = json.Unmarshal(body, &m)
	return m, err
}

func (s *server) answer(call message, handle handler) {
	reply := message{ID: call.ID}
	result, err := handle(call.Method, call.Params)
	if err == nil {
		reply.Result, err = json.Marshal(result)
	}
	if err != nil {
		reply.Error = &rpcError{Code: -32000, Message: err.Error()}
	}
	// If nigari has ended, whoever waits in call is told.
	_ = s.write(reply)
}
