;; self: self
;; super: super
;; builtin: attr_accessor attr_reader attr_writer block_given? extend include lambda loop
;; builtin: module_function p prepend print private private_constant proc protected public puts raise
;; builtin: require require_relative after before context describe it let specify test RSpec.* ENV.*
;; builtin: *.each *.empty? *.freeze *.is_a? *.map *.nil? *.respond_to? *.to_a *.to_i *.to_s *.to_sym
;; builtin: .first .join .last .length .size
;; builtin: Array Float Hash Integer String Symbol ArgumentError RuntimeError
; The scanner overruns its buffer on a very long name of a heredoc, or on many at once.
;; fatal: <<[-~]?(?:\w{60}|(["'`])(?:(?!\1).){200})
;; fatal: <<(?:[-~"'`]*+[A-Za-z_](?:[^<\n]|\n#\{)*+<<){15}
;; helper: allow be be_* double eq eql include instance_double match raise_error receive
;; helper: .and_return .must_* .not_to .should .to .to_not .with .wont_*

(class name: [(constant) @name (scope_resolution name: (_) @name)]) @class
; A module with nothing of its own is a namespace, which every file opens again.
(module
  name: [(constant) @name (scope_resolution name: (_) @name)]
  body: (body_statement [(method) (singleton_method) (singleton_class) (assignment) (call)])) @module
(method name: (_) @name (#match? @name "^test_")) @test.named
(method name: (_) @name) @function
(singleton_method name: (_) @name) @function
(assignment left: (constant) @name (#match? @name "^[A-Z][A-Z0-9_]*$")) @constant
(assignment
  left: (constant) @name right: (call receiver: (constant) @_maker)
  (#any-of? @_maker "Class" "Data" "Struct")) @class
(call
  !receiver method: (identifier) @_runner arguments: (argument_list . (string) @name) block: (_)
  (#any-of? @_runner "it" "specify" "test" "scenario")) @test

(call
  !receiver method: (identifier) @_require
  arguments: (argument_list . (string . (string_content) @imports.path .))
  (#eq? @_require "require"))
(call
  !receiver method: (identifier) @_require
  arguments: (argument_list . (string . (string_content) @imports.relative .))
  (#eq? @_require "require_relative"))

(superclass [(constant) (scope_resolution)] @extends)
(call
  !receiver method: (identifier) @_mixing
  arguments: (argument_list [(constant) (scope_resolution)] @implements)
  (#any-of? @_mixing "include" "extend" "prepend"))
(call receiver: (_) @receiver method: (_) @calls)
(call !receiver method: (_) @calls)
; A bare word may be a variable, but as a statement that is not the last it would do nothing.
(body_statement (identifier) @calls . (_))
(then (identifier) @calls . (_))
(exceptions [(constant) (scope_resolution)] @uses)
(argument_list [(constant) (scope_resolution)] @uses)
