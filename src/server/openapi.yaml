openapi: 3.1.0
info:
  title: kincc
  version: "1"
  license: {name: GPL-3.0-or-later, identifier: GPL-3.0-or-later}
  description: |
    The API of `kincc serve` and `kincc view`. Within version 1, routes and keys are only added.

    Send `Authorization: Bearer TOKEN` with everything but `/healthz` and the explorer's own files.
    Bodies are JSON, except an upload's. Lists take `offset` and `limit`, and give their `total`.
    A 503 carries `Retry-After`. Names of genes, samples and files are arbitrary text. A request that
    accepts `text/html` and has no token, as when a browser goes to an address, gets its error as a page.

    `kincc view` has one network, and answers 404 to the routes tagged `queue`.
security: [{token: []}]

paths:
  /healthz:
    get:
      operationId: getHealth
      summary: Whether the server answers
      security: []
      responses:
        "200":
          description: It does.
          content: {application/json: {schema: {type: object, properties: {status: {const: ok}}}}}
  /metrics:
    get:
      operationId: getMetrics
      summary: Prometheus metrics
      responses:
        "200": {description: The text format., content: {text/plain: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/openapi.yaml:
    get:
      operationId: getDescription
      summary: This description
      responses:
        "200": {description: YAML., content: {application/yaml: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/server:
    get:
      operationId: getServer
      summary: The server's mode, devices and limits
      responses:
        "200":
          description: The server.
          content: {application/json: {schema: {$ref: "#/components/schemas/Server"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/uploads:
    get:
      operationId: listUploads
      tags: [queue]
      summary: Uploads, newest first
      parameters: [$ref: "#/components/parameters/offset", $ref: "#/components/parameters/limit"]
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/UploadPage"}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createUpload
      tags: [queue]
      summary: Store a matrix, an annotation table or a network
      description: The body is the file itself. An upload goes after 7 days, or with the last job or network that uses it.
      parameters:
        - {name: name, in: query, description: What messages and reports call it., schema: {type: string}}
      requestBody: {required: true, content: {application/octet-stream: {}}}
      responses:
        "201":
          description: It is on disk.
          content: {application/json: {schema: {$ref: "#/components/schemas/Upload"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/uploads/{id}:
    parameters: [$ref: "#/components/parameters/id"]
    delete:
      operationId: deleteUpload
      tags: [queue]
      summary: Delete an upload; jobs and networks keep their copies
      responses:
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/options/{kind}:
    get:
      operationId: listOptions
      tags: [queue]
      summary: The options that a job of this kind takes
      parameters:
        - {name: kind, in: path, required: true, schema: {$ref: "#/components/schemas/Kind"}}
      responses:
        "200":
          description: In the order of the command's help.
          content: {application/json: {schema: {$ref: "#/components/schemas/OptionList"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/readings:
    post:
      operationId: readInputs
      tags: [queue]
      summary: How a job's files would be read
      description: Answers once they are read. A file that cannot be read gives 422.
      requestBody: {$ref: "#/components/requestBodies/JobRequest"}
      responses:
        "200":
          description: What was found.
          content: {application/json: {schema: {$ref: "#/components/schemas/Reading"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/estimates:
    post:
      operationId: estimateJob
      tags: [queue]
      summary: What a job would cost, from a short trial
      requestBody: {$ref: "#/components/requestBodies/JobRequest"}
      responses:
        "200":
          description: The estimate.
          content: {application/json: {schema: {$ref: "#/components/schemas/Estimate"}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/jobs:
    get:
      operationId: listJobs
      tags: [queue]
      summary: Jobs, newest first
      parameters: [$ref: "#/components/parameters/offset", $ref: "#/components/parameters/limit"]
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/JobPage"}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createJob
      tags: [queue]
      summary: Queue a job
      description: Once it is acknowledged, it survives any crash. A full queue gives 429.
      requestBody: {$ref: "#/components/requestBodies/JobRequest"}
      responses:
        "201": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{id}:
    parameters: [$ref: "#/components/parameters/id"]
    get:
      operationId: getJob
      tags: [queue]
      summary: One job
      responses:
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteJob
      tags: [queue]
      summary: Delete a job, its files, its network, and its uploads that nothing else uses
      description: A running job gives 409; cancel it first.
      responses:
        "204": {description: Deleted.}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{id}/cancel:
    parameters: [$ref: "#/components/parameters/id"]
    post:
      operationId: cancelJob
      tags: [queue]
      summary: Cancel a job
      description: Answers once it has stopped. A job that is done or failed gives 409.
      responses:
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{id}/uploads:
    parameters: [$ref: "#/components/parameters/id"]
    post:
      operationId: restoreUploads
      tags: [queue]
      summary: Make a job's inputs uploads again, so that another job can use them
      description: They have the ids in its `inputs`, and are kept for 7 days from now.
      responses:
        "200": {$ref: "#/components/responses/Job"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{id}/events:
    parameters: [$ref: "#/components/parameters/id"]
    get:
      operationId: followJob
      tags: [queue]
      summary: Progress, as server-sent events
      description: |
        Each event is named `job`, and its data is a Job: one at once, and one after each change.
        The stream ends with the job. If it breaks before that, ask again.
      responses:
        "200": {description: Events., content: {text/event-stream: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{id}/files:
    parameters: [$ref: "#/components/parameters/id"]
    get:
      operationId: listFiles
      tags: [queue]
      summary: A job's log, and once it has ended, the results that it finished
      parameters: [$ref: "#/components/parameters/offset", $ref: "#/components/parameters/limit"]
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/FilePage"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/jobs/{id}/files/{name}:
    parameters:
      - $ref: "#/components/parameters/id"
      - name: name
        in: path
        required: true
        description: As listed, such as network.h5, report.html or job.log.
        schema: {type: string}
    get:
      operationId: getFile
      tags: [queue]
      summary: Download a file, or a range of it
      security: [{token: []}, {ticket: []}]
      parameters:
        - {name: Range, in: header, schema: {type: string, examples: [bytes=1024-]}}
        - {name: If-Range, in: header, schema: {type: string}}
      responses:
        "200": {description: The file., content: {application/octet-stream: {}}}
        "206": {description: The range., content: {application/octet-stream: {}}}
        "303": {description: "For a browser without a valid ticket, to the page that gets it one."}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tickets:
    post:
      operationId: createTicket
      tags: [queue]
      summary: An address at which a browser can fetch one file without the token, for a minute
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [job, file]
              properties: {job: {type: string}, file: {type: string}}
      responses:
        "201":
          description: The address, from the server's root.
          content:
            application/json:
              schema: {type: object, required: [url], properties: {url: {type: string}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/networks:
    get:
      operationId: listNetworks
      summary: Networks, newest first
      parameters: [$ref: "#/components/parameters/offset", $ref: "#/components/parameters/limit"]
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/NetworkPage"}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: addNetwork
      tags: [queue]
      summary: Add an uploaded network file, without running anything
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [network]
              properties:
                network: {type: string, description: An upload's id.}
                annotations: {type: [string, "null"], description: An upload's id.}
                name: {type: string}
                options:
                  type: object
                  description: How to read the annotations, such as amx-sheet.
                  additionalProperties: {type: string}
      responses:
        "201": {$ref: "#/components/responses/Network"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/networks/{id}:
    parameters: [$ref: "#/components/parameters/id"]
    get:
      operationId: getNetwork
      summary: One network, with what it can be filtered and coloured by
      description: The first query on a network indexes it, which takes seconds for millions of edges.
      responses:
        "200": {$ref: "#/components/responses/Network"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteNetwork
      tags: [queue]
      summary: Remove a network that was added, and its uploads that nothing else uses
      description: A job's network gives 409; delete the job.
      responses:
        "204": {description: Removed.}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/networks/{id}/genes:
    parameters: [$ref: "#/components/parameters/id"]
    get:
      operationId: searchGenes
      summary: Search for genes
      description: |
        Whole names and symbols come first, then those that start with the text, those that hold it,
        and descriptions that hold it. Within each, genes go by falling degree, and a module's by
        their hub rank. Case is ignored.
      parameters:
        - {name: search, in: query, schema: {type: string}}
        - {name: module, in: query, description: Only its members., schema: {type: integer}}
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/GenePage"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/networks/{id}/neighbours:
    parameters: [$ref: "#/components/parameters/id"]
    get:
      operationId: getNeighbours
      summary: A gene's edges, strongest first
      description: The gene is the first node, and the others are those on this page's edges.
      parameters:
        - {name: gene, in: query, required: true, schema: {type: string}}
        - $ref: "#/components/parameters/min_r"
        - $ref: "#/components/parameters/max_r"
        - $ref: "#/components/parameters/sign"
        - $ref: "#/components/parameters/max_q"
        - $ref: "#/components/parameters/max_rank"
        - $ref: "#/components/parameters/condition"
        - $ref: "#/components/parameters/order"
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {$ref: "#/components/responses/Graph"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/networks/{id}/subgraph:
    parameters: [$ref: "#/components/parameters/id"]
    post:
      operationId: getSubgraph
      summary: The edges among some genes, strongest first
      description: Every known gene is a node. The others are listed as `unknown`.
      parameters:
        - $ref: "#/components/parameters/min_r"
        - $ref: "#/components/parameters/max_r"
        - $ref: "#/components/parameters/sign"
        - $ref: "#/components/parameters/max_q"
        - $ref: "#/components/parameters/max_rank"
        - $ref: "#/components/parameters/condition"
        - $ref: "#/components/parameters/order"
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [genes]
              properties:
                genes: {type: array, maxItems: 10000, items: {type: string}}
                centres:
                  type: array
                  maxItems: 10000
                  items: {type: string}
                  description: |
                    More genes, whose edges come first. With this key, even if it is empty, the order
                    is each gene's strongest edge, then each gene's second, and so on.
      responses:
        "200": {$ref: "#/components/responses/Graph"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/networks/{id}/modules:
    parameters: [$ref: "#/components/parameters/id"]
    get:
      operationId: listModules
      summary: Modules, by number; none until they have been found
      parameters: [$ref: "#/components/parameters/offset", $ref: "#/components/parameters/limit"]
      responses:
        "200":
          description: A page.
          content: {application/json: {schema: {$ref: "#/components/schemas/ModulePage"}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: findModules
      summary: Find the modules of a network that has none, as `kincc modules` does
      description: Answers once they are found.
      responses:
        "200": {$ref: "#/components/responses/Network"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/networks/{id}/modules/{module}:
    parameters:
      - $ref: "#/components/parameters/id"
      - {name: module, in: path, required: true, schema: {type: integer, minimum: 1}}
    get:
      operationId: getModule
      summary: The subgraph of a module's genes
      parameters:
        - name: max_genes
          in: query
          description: Of a larger module, take those of best hub rank.
          schema: {type: integer, minimum: 1, maximum: 10000, default: 1000}
        - $ref: "#/components/parameters/min_r"
        - $ref: "#/components/parameters/max_r"
        - $ref: "#/components/parameters/sign"
        - $ref: "#/components/parameters/max_q"
        - $ref: "#/components/parameters/max_rank"
        - $ref: "#/components/parameters/condition"
        - $ref: "#/components/parameters/order"
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {$ref: "#/components/responses/Graph"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/networks/{id}/modules/{module}/details:
    parameters:
      - $ref: "#/components/parameters/id"
      - {name: module, in: path, required: true, schema: {type: integer, minimum: 1}}
    get:
      operationId: getModuleDetails
      summary: What the tables of `kincc modules` say of a module
      responses:
        "200":
          description: The module.
          content: {application/json: {schema: {$ref: "#/components/schemas/ModuleDetails"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/networks/{id}/pair:
    parameters: [$ref: "#/components/parameters/id"]
    get:
      operationId: getPair
      summary: Two genes' values in each sample, with its cluster and annotations
      description: The genes need not share an edge.
      parameters:
        - {name: x, in: query, required: true, description: A gene., schema: {type: string}}
        - {name: "y", in: query, required: true, description: Another., schema: {type: string}}
      responses:
        "200":
          description: The pair.
          content: {application/json: {schema: {$ref: "#/components/schemas/Pair"}}}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}
    ticket: {type: apiKey, in: query, name: ticket}

  parameters:
    id: {name: id, in: path, required: true, schema: {type: string}}
    offset: {name: offset, in: query, schema: {type: integer, minimum: 0, default: 0}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 0, maximum: 10000, default: 100}}
    min_r: {name: min_r, in: query, description: Least |r|., schema: {type: number, minimum: 0, maximum: 1}}
    max_r: {name: max_r, in: query, description: Greatest |r|., schema: {type: number, minimum: 0, maximum: 1}}
    sign: {name: sign, in: query, schema: {type: string, enum: [any, positive, negative]}}
    max_q:
      name: max_q
      in: query
      description: Greatest q-value. A network that has none gives 400.
      schema: {type: number, minimum: 0, maximum: 1}
    max_rank:
      name: max_rank
      in: query
      description: Greatest rank, which leaves out edges with none. A network without scores gives 400.
      schema: {type: integer, minimum: 1}
    order:
      name: order
      in: query
      description: What makes an edge strong. By score, edges with none come last, by |r|.
      schema: {type: string, enum: [r, score], default: r}
    condition:
      name: condition
      in: query
      description: Only edges that have this one of the network's conditions.
      schema: {type: string}

  requestBodies:
    JobRequest:
      required: true
      content: {application/json: {schema: {$ref: "#/components/schemas/JobRequest"}}}

  responses:
    Error:
      description: A refusal or a failure.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Job:
      description: The job.
      content: {application/json: {schema: {$ref: "#/components/schemas/Job"}}}
    Network:
      description: The network.
      content: {application/json: {schema: {$ref: "#/components/schemas/Network"}}}
    Graph:
      description: A page of edges, and their genes.
      content: {application/json: {schema: {$ref: "#/components/schemas/Graph"}}}

  schemas:
    Error:
      type: object
      required: [error]
      properties:
        error:
          type: object
          required: [status, code, cause]
          properties:
            status: {type: integer}
            code:
              enum: [bad_request, unauthorized, forbidden, not_found, method_not_allowed, conflict,
                     too_large, bad_range, unreadable, queue_full, internal, busy, disk_full]
            cause: {type: string, description: For people; it says what to do.}
    Page:
      type: object
      required: [total, offset, limit]
      properties: {total: {type: integer}, offset: {type: integer}, limit: {type: integer}}
    Kind: {type: string, enum: [similarity, network]}
    Time: {type: [string, "null"], format: date-time}
    Notes: {type: array, items: {type: string}, description: What the command said on the way.}

    Server:
      type: object
      required: [version, mode, devices, limits]
      properties:
        version: {type: string}
        mode: {enum: [serve, view]}
        devices:
          type: array
          items:
            type: object
            required: [name, job]
            properties: {name: {type: string}, job: {type: [string, "null"]}}
        limits:
          type: object
          required: [upload_bytes, body_bytes, connections, queue]
          properties:
            upload_bytes: {type: integer}
            body_bytes: {type: integer}
            connections: {type: integer}
            queue: {type: integer}

    Upload:
      type: object
      required: [id, name, bytes, created, uses]
      properties:
        id: {type: string}
        name: {type: string}
        bytes: {type: integer}
        created: {$ref: "#/components/schemas/Time"}
        uses: {type: integer, description: The jobs and added networks that were made from it.}
    UploadPage:
      allOf: [$ref: "#/components/schemas/Page"]
      required: [items]
      properties: {items: {type: array, items: {$ref: "#/components/schemas/Upload"}}}

    OptionList:
      type: object
      required: [items, files]
      properties:
        items:
          type: array
          items:
            type: object
            required: [name, group, type, default, choices, help, for_reading, repeats, example]
            properties:
              name: {type: string}
              group: {type: string}
              type: {enum: [boolean, integer, number, choice, text]}
              default: {type: [string, "null"], description: As it would be typed.}
              choices: {type: array, items: {type: string}}
              help: {type: string}
              for_reading: {type: boolean, description: Whether a reading depends on it.}
              repeats: {type: boolean, description: Whether it takes a list of values too.}
              example: {type: [string, "null"], description: "The form of a value, as the help has it."}
        files:
          type: array
          description: The files that a job takes, as uploads.
          items:
            type: object
            required: [name, key, help, for_reading]
            properties:
              name: {type: string, description: The command's flag.}
              key: {type: string, description: Its upload's key in a request.}
              help: {type: string}
              for_reading: {type: boolean}
    Options:
      type: object
      description: The command's flags, without their dashes. None names a file.
      additionalProperties: {type: [string, number, boolean, array], items: {type: string}}
      examples: [{clusmethod: gmm, mincorr: 0.7, transpose: true}]
    JobRequest:
      type: object
      required: [matrix]
      properties:
        kind: {$ref: "#/components/schemas/Kind", default: similarity}
        matrix: {type: string, description: An upload's id.}
        annotations: {type: [string, "null"], description: An upload's id.}
        name: {type: string, description: By default the matrix's.}
        options: {$ref: "#/components/schemas/Options"}
      additionalProperties:
        type: [string, "null"]
        description: "An upload's id, under the key of any other of the kind's files, such as gene_sets or seeds."

    Reading:
      type: object
      required: [format, genes, samples, missing, zeros, constant_genes, empty_genes,
                 repeated_genes, repeated_samples, raw_counts, min, max, preview, annotations, notes]
      properties:
        format: {type: string}
        genes: {type: integer}
        samples: {type: integer}
        missing: {type: integer}
        zeros: {type: integer}
        constant_genes: {type: integer}
        empty_genes: {type: integer}
        repeated_genes: {type: integer}
        repeated_samples: {type: integer}
        raw_counts: {type: boolean}
        min: {type: [number, "null"]}
        max: {type: [number, "null"]}
        preview:
          type: object
          description: The matrix's first corner, with a row of values for each gene.
          required: [genes, samples, values]
          properties:
            genes: {type: array, items: {type: string}}
            samples: {type: array, items: {type: string}}
            values: {type: array, items: {type: array, items: {type: [number, "null"]}}}
        annotations:
          type: array
          items:
            type: object
            required: [name, type, distinct, missing, examples]
            properties:
              name: {type: string}
              type: {enum: [label, number]}
              distinct: {type: integer}
              missing: {type: integer, description: Samples that have no value.}
              examples: {type: array, items: {type: string}}
        notes: {$ref: "#/components/schemas/Notes"}
    Estimate:
      type: object
      description: Of the whole job.
      required: [pairs, edges, seconds, memory_bytes, disk_bytes, device, jobs_ahead, notes]
      properties:
        pairs: {type: integer}
        edges: {type: integer}
        seconds: {type: number}
        memory_bytes: {type: integer}
        disk_bytes: {type: integer}
        device: {type: string}
        jobs_ahead: {type: integer, description: Queued or running.}
        notes: {$ref: "#/components/schemas/Notes"}

    Job:
      type: object
      required: [id, kind, name, options, state, jobs_ahead, device, progress, message, error,
                 network, created, started, finished, seconds, bytes, inputs]
      properties:
        id: {type: string}
        kind: {$ref: "#/components/schemas/Kind"}
        name: {type: string}
        options: {$ref: "#/components/schemas/Options"}
        state: {enum: [queued, running, done, failed, cancelled]}
        jobs_ahead: {type: [integer, "null"], description: While it is queued.}
        device: {type: [string, "null"]}
        progress:
          type: [number, "null"]
          description: From 0 to 1, of the step at hand; null if that gives none.
        message: {type: [string, "null"], description: "While it runs, its latest line."}
        error: {type: [string, "null"], description: Why it failed.}
        network: {type: [string, "null"], description: "Once it is done, its network's id."}
        created: {$ref: "#/components/schemas/Time"}
        started: {$ref: "#/components/schemas/Time"}
        finished: {$ref: "#/components/schemas/Time"}
        seconds: {type: [number, "null"], description: "How long it has run, without the time that the server was down."}
        bytes: {type: [integer, "null"], description: "Once it has ended, the size of its inputs and results."}
        inputs:
          type: object
          description: The uploads that it was made from, by their keys in the request.
          additionalProperties:
            type: object
            required: [id, name, bytes]
            properties: {id: {type: string}, name: {type: string}, bytes: {type: integer}}
    JobPage:
      allOf: [$ref: "#/components/schemas/Page"]
      required: [items]
      properties: {items: {type: array, items: {$ref: "#/components/schemas/Job"}}}
    FilePage:
      allOf: [$ref: "#/components/schemas/Page"]
      required: [items]
      properties:
        items:
          type: array
          items:
            type: object
            required: [name, bytes]
            properties: {name: {type: string}, bytes: {type: integer}}

    NetworkSummary:
      type: object
      required: [id, name, job, genes, samples, edges, created]
      properties:
        id: {type: string}
        name: {type: string}
        job: {type: [string, "null"]}
        genes: {type: integer}
        samples: {type: integer}
        edges: {type: integer}
        created: {$ref: "#/components/schemas/Time"}
    NetworkPage:
      allOf: [$ref: "#/components/schemas/Page"]
      required: [items]
      properties: {items: {type: array, items: {$ref: "#/components/schemas/NetworkSummary"}}}
    Network:
      allOf: [$ref: "#/components/schemas/NetworkSummary"]
      required: [digest, linked_genes, corrmethod, clusmethod, is_joined, min_r, history, has_q, has_scores,
                 conditions, annotations, modules]
      properties:
        digest: {type: string}
        linked_genes: {type: integer, description: Genes that have an edge.}
        corrmethod: {type: string, description: As --corrmethod names it.}
        clusmethod: {enum: [none, gmm]}
        is_joined: {type: boolean, description: Whether it has edges of whole pairs beside those of clusters.}
        min_r: {type: number, description: The weakest edge's |r|; 0 with no edges.}
        history: {type: array, items: {type: string}}
        has_q: {type: boolean}
        has_scores: {type: boolean, description: Whether edges have a score and a rank.}
        conditions:
          type: array
          description: The tests of kincc cond-test. An edge has those whose q is at most 0.05.
          items:
            type: object
            required: [name, edges]
            properties: {name: {type: string}, edges: {type: integer}}
        annotations: {type: array, items: {type: string}, description: The columns that a pair has.}
        modules: {type: [integer, "null"], description: How many; null until they have been found.}

    Gene:
      type: object
      required: [name, symbol, degree, module]
      properties:
        name: {type: string}
        symbol: {type: [string, "null"]}
        description: {type: [string, "null"], description: A graph's nodes lack this key.}
        degree: {type: integer, description: Its edges in the whole network.}
        module: {type: [integer, "null"]}
    GenePage:
      allOf: [$ref: "#/components/schemas/Page"]
      required: [items]
      properties: {items: {type: array, items: {$ref: "#/components/schemas/Gene"}}}
    Edge:
      type: object
      description: One cluster of one pair. Source, target and cluster identify it in every answer.
      required: [source, target, cluster, clusters, size, r, score, rank, q, conditions]
      properties:
        source: {type: string}
        target: {type: string}
        cluster: {type: integer, description: "From 1; in a joined network, 0 is the whole pair."}
        clusters: {type: integer, description: How many the pair has.}
        size: {type: integer, description: Samples used for r.}
        r: {type: number}
        score: {type: [number, "null"], description: What the pair was selected by.}
        rank: {type: [integer, "null"], description: "The better of its two places, by score, among each gene's pairs."}
        q: {type: [number, "null"]}
        conditions: {type: array, items: {type: string}}
    Graph:
      allOf: [$ref: "#/components/schemas/Page"]
      description: Total, offset and limit count edges.
      required: [nodes, edges, unknown]
      properties:
        nodes: {type: array, items: {$ref: "#/components/schemas/Gene"}}
        edges: {type: array, items: {$ref: "#/components/schemas/Edge"}}
        unknown: {type: array, items: {type: string}}
    ModulePage:
      allOf: [$ref: "#/components/schemas/Page"]
      required: [items]
      properties:
        items:
          type: array
          items:
            type: object
            required: [module, genes, hubs, hub_symbols, traits, set, links]
            properties:
              module: {type: integer}
              genes: {type: integer}
              hubs: {type: array, items: {type: string}, description: Those of modules.tsv.}
              hub_symbols: {type: array, items: {type: [string, "null"]}}
              traits: {type: array, items: {$ref: "#/components/schemas/Trait"}, description: Those with q up to 0.05.}
              set:
                description: The most surely enriched, if any has q up to 0.05.
                oneOf: [$ref: "#/components/schemas/GeneSet", type: "null"]
              links:
                type: array
                description: The five modules that it has the most edges to, for their sizes.
                items:
                  type: object
                  required: [module, edges]
                  properties: {module: {type: integer}, edges: {type: integer}}
    ModuleDetails:
      type: object
      required: [module, genes, traits, sets, eigengene, annotations]
      properties:
        module: {type: integer}
        genes:
          type: array
          description: All of them, by hub rank.
          items:
            allOf: [$ref: "#/components/schemas/Gene"]
            required: [membership]
            properties: {membership: {type: [number, "null"]}}
        traits: {type: array, items: {$ref: "#/components/schemas/Trait"}}
        sets:
          type: [array, "null"]
          description: Those with q up to 0.05; null if none were tested.
          items: {$ref: "#/components/schemas/GeneSet"}
        eigengene:
          type: array
          description: For each sample; empty without its table.
          items:
            type: object
            required: [sample, value]
            properties: {sample: {type: string}, value: {type: [number, "null"]}}
        annotations: {$ref: "#/components/schemas/Annotations"}
    Trait:
      type: object
      description: A row of associations.tsv.
      required: [annotation, label, r, r_squared, q]
      properties:
        annotation: {type: string}
        label: {type: [string, "null"]}
        r: {type: [number, "null"]}
        r_squared: {type: [number, "null"]}
        q: {type: [number, "null"]}
    GeneSet:
      type: object
      description: A row of enrichment.tsv.
      required: [set, description, set_genes, fold, q, genes]
      properties:
        set: {type: string}
        description: {type: [string, "null"]}
        set_genes: {type: number}
        fold: {type: [number, "null"]}
        q: {type: number}
        genes: {type: array, items: {type: string}, description: Those in the module.}

    Pair:
      type: object
      required: [x, "y", x_symbol, y_symbol, clusters, points, annotations]
      properties:
        x: {type: string}
        "y": {type: string}
        x_symbol: {type: [string, "null"]}
        y_symbol: {type: [string, "null"]}
        clusters:
          type: array
          description: In a joined network, cluster 0 is the whole pair, and the others follow if one is an edge.
          items:
            type: object
            required: [cluster, size, r, is_edge, columns]
            properties:
              cluster: {type: integer}
              size: {type: integer}
              r: {type: [number, "null"]}
              is_edge: {type: boolean}
              columns:
                type: object
                description: An edge's further columns, as the file stores them.
                additionalProperties: {type: [number, "null"]}
        points:
          type: array
          items:
            type: object
            required: [sample, x, "y", cluster, status, in_whole]
            properties:
              sample: {type: string}
              x: {type: [number, "null"]}
              "y": {type: [number, "null"]}
              cluster: {type: [integer, "null"]}
              status: {enum: [used, missing, out-of-range, outlier, cluster-outlier]}
              in_whole: {type: boolean, description: Whether cluster 0 has it.}
        annotations: {$ref: "#/components/schemas/Annotations"}
    Annotations:
      type: array
      items:
        type: object
        required: [name, type, values]
        properties:
          name: {type: string}
          type: {enum: [label, number]}
          values:
            type: array
            description: One for each sample.
            items: {type: [string, number, "null"]}
