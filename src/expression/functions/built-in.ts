/**
 * The names of the functions and operators that read no table: those of PostgreSQL 18, and of the extensions citext,
 * fuzzystrmatch, hstore, intarray, ltree, pg_trgm, pgcrypto, unaccent, uuid-ossp and vector. Most are not computed here.
 */

const setOf = (names: string): ReadonlySet<string> => new Set(names.trim().split(/\s+/));

export const VOLATILE_FUNCTIONS = setOf(`
  array_sample array_shuffle clock_timestamp current_query currval fips_mode gen_random_bytes gen_random_uuid
  gen_salt lastval nextval pg_advisory_lock pg_advisory_unlock pg_advisory_xact_lock pg_notify pg_sleep
  pg_try_advisory_lock pg_try_advisory_xact_lock pgp_pub_encrypt pgp_pub_encrypt_bytea pgp_sym_encrypt
  pgp_sym_encrypt_bytea random random_normal set_config set_limit setseed setval timeofday txid_status
  uuid_generate_v1 uuid_generate_v1mc uuid_generate_v4 uuidv4 uuidv7
`);

const OTHER_FUNCTIONS = setOf(`
  abbrev abs aclcontains acldefault aclexplode aclinsert aclremove acos acosd acosh age akeys any_value area armor
  array_agg array_append array_dims array_fill array_length array_lower array_ndims array_position array_positions
  array_prepend array_remove array_replace array_reverse array_sort array_to_halfvec array_to_json
  array_to_sparsevec array_to_string array_to_tsvector array_to_vector array_upper ascii asin asind asinh atan atan2
  atan2d atand atanh avals avg binary_quantize bit bit_and bit_count bit_length bit_or bit_xor bittypmodin bool
  bool_and bool_or boolop box bpchar broadcast btrim bytea cardinality casefold cbrt ceil ceiling center char
  char_length character_length chr cidr circle citext citext_eq citext_ge citext_gt citext_le citext_lt citext_ne
  citext_pattern_ge citext_pattern_gt citext_pattern_le citext_pattern_lt coalesce col_description concat concat_ws
  convert convert_from convert_to corr cos cosd cosh cosine_distance cot cotd count covar_pop covar_samp crc32
  crc32c crypt cume_dist current_catalog current_database current_role current_schema current_schemas
  current_setting current_user daitch_mokotoff date date_add date_bin date_part date_subtract date_trunc
  datemultirange daterange daterange_canonical daterange_subdiff dearmor decode decrypt decrypt_iv defined degrees
  delete dense_rank diagonal diameter difference digest div dmetaphone dmetaphone_alt each encode encrypt encrypt_iv
  enum_first enum_last enum_range enum_send erf erfc every exist exists_all exists_any exp extract factorial family
  fetchval field fields first_value float4 float8 floor format format_type gamma gcd generate_series
  generate_subscripts get_bit get_byte get_current_ts_config getdatabaseencoding getpgusername greatest halfvec
  halfvec_concat halfvec_eq halfvec_ge halfvec_gt halfvec_le halfvec_lt halfvec_mul halfvec_ne halfvec_sub
  halfvec_to_float4 halfvec_to_sparsevec halfvec_to_vector halfvec_typmod_in has_any_column_privilege
  has_column_privilege has_database_privilege has_foreign_data_wrapper_privilege has_function_privilege
  has_language_privilege has_largeobject_privilege has_parameter_privilege has_schema_privilege
  has_sequence_privilege has_server_privilege has_table_privilege has_tablespace_privilege has_type_privilege height
  hmac host hostmask hs_concat hs_contained hs_contains hstore hstore_eq hstore_ge hstore_gt hstore_le hstore_lt
  hstore_ne hstore_to_array hstore_to_json hstore_to_json_loose hstore_to_jsonb hstore_to_jsonb_loose
  hstore_to_matrix hstore_version_diag icount icu_unicode_version idx index inet_client_addr inet_client_port
  inet_server_addr inet_server_port initcap inner_product int2 int4 int8 interval is_normalized isclosed isdefined
  isempty isexists isfinite ishorizontal isopen isparallel isperp isvertical json_agg json_agg_strict
  json_array_elements json_array_elements_text json_array_length json_build_array json_build_object json_each
  json_each_text json_extract_path json_extract_path_text json_object json_object_agg json_object_agg_strict
  json_object_agg_unique json_object_agg_unique_strict json_object_keys json_populate_record json_populate_recordset
  json_strip_nulls json_to_record json_to_recordset json_to_tsvector json_typeof jsonb_agg jsonb_agg_strict
  jsonb_array_elements jsonb_array_elements_text jsonb_array_length jsonb_build_array jsonb_build_object jsonb_each
  jsonb_each_text jsonb_extract_path jsonb_extract_path_text jsonb_insert jsonb_object jsonb_object_agg
  jsonb_object_agg_strict jsonb_object_agg_unique jsonb_object_agg_unique_strict jsonb_object_keys jsonb_path_exists
  jsonb_path_exists_tz jsonb_path_match jsonb_path_match_tz jsonb_path_query jsonb_path_query_array
  jsonb_path_query_array_tz jsonb_path_query_first jsonb_path_query_first_tz jsonb_path_query_tz
  jsonb_populate_record jsonb_populate_record_valid jsonb_populate_recordset jsonb_pretty jsonb_set jsonb_set_lax
  jsonb_strip_nulls jsonb_to_record jsonb_to_recordset jsonb_to_tsvector jsonb_typeof justify_days justify_hours
  justify_interval l2_distance l2_normalize lag last_value lca lcm lead least left length levenshtein
  levenshtein_less_equal lgamma like like_escape line ln log log10 lower lower_inc lower_inf lpad lseg lt_q_regex
  lt_q_rregex ltq_regex ltq_rregex ltree2text ltree_addltree ltree_addtext ltree_eq ltree_ge ltree_gt ltree_isparent
  ltree_le ltree_lt ltree_ne ltree_risparent ltree_textadd ltrim ltxtq_exec ltxtq_rexec macaddr macaddr8
  macaddr8_set7bit make_date make_interval make_time make_timestamp make_timestamptz makeaclitem masklen max md5
  metaphone min min_scale mod mode money multirange mxid_age name netmask network nlevel normalize notlike now
  npoints nth_value ntile nullif num_nonnulls num_nulls numeric numerictypmodin nummultirange numnode numrange
  numrange_subdiff obj_description octet_length oid oidvectortypes overlaps overlay parse_ident path pclose
  percent_rank percentile_cont percentile_disc pgp_armor_headers pgp_key_id pgp_pub_decrypt pgp_pub_decrypt_bytea
  pgp_sym_decrypt pgp_sym_decrypt_bytea phraseto_tsquery pi plainto_tsquery point polygon popen populate_record
  position postgresql_fdw_validator pow power querytree quote_ident quote_literal quote_nullable radians radius
  range_agg range_intersect_agg range_merge rank rboolop regclass regexp_count regexp_instr regexp_like regexp_match
  regexp_matches regexp_replace regexp_split_to_array regexp_split_to_table regexp_substr regr_avgx regr_avgy
  regr_count regr_intercept regr_r2 regr_slope regr_sxx regr_sxy regr_syy repeat replace reverse right round
  row_number row_security_active row_to_json rpad rtrim satisfies_hash_partition scale session_user set_bit set_byte
  set_masklen setweight sha224 sha256 sha384 sha512 shobj_description show_limit show_trgm sign similar_escape
  similar_to_escape similarity similarity_dist similarity_op sin sind sinh skeys slice slice_array slope sort
  sort_asc sort_desc soundex sparsevec sparsevec_eq sparsevec_ge sparsevec_gt sparsevec_le sparsevec_lt sparsevec_ne
  sparsevec_to_halfvec sparsevec_to_vector sparsevec_typmod_in split_part sqrt statement_timestamp stddev stddev_pop
  stddev_samp strict_word_similarity strict_word_similarity_commutator_op strict_word_similarity_dist_commutator_op
  strict_word_similarity_dist_op strict_word_similarity_op string_agg string_to_array string_to_table strip strpos
  subarray subltree subpath subscript substr substring subvector sum svals system_user tan tand tanh tconvert text
  text2ltree time timestamp timestamptypmodin timestamptz timestamptztypmodin timetypmodin timetz timetztypmodin
  timezone to_ascii to_bin to_char to_date to_hex to_json to_jsonb to_number to_oct to_regclass to_regcollation
  to_regnamespace to_regoper to_regoperator to_regproc to_regprocedure to_regrole to_regtype to_regtypemod
  to_timestamp to_tsquery to_tsvector transaction_timestamp translate trim_array trim_scale trunc ts_debug ts_delete
  ts_filter ts_headline ts_lexize ts_parse ts_rank ts_rank_cd ts_token_type tsmultirange tsquery_phrase tsrange
  tsrange_subdiff tstzmultirange tstzrange tstzrange_subdiff tsvector_to_array txid_current txid_current_if_assigned
  txid_current_snapshot txid_snapshot_xip txid_snapshot_xmax txid_snapshot_xmin txid_visible_in_snapshot unaccent
  unicode_assigned unicode_version uniq unistr unnest upper upper_inc upper_inf user uuid_extract_timestamp
  uuid_extract_version uuid_generate_v3 uuid_generate_v5 uuid_nil uuid_ns_dns uuid_ns_oid uuid_ns_url uuid_ns_x500
  var_pop var_samp varbit varbittypmodin varchar varchartypmodin variance vector vector_concat vector_dims vector_eq
  vector_ge vector_gt vector_le vector_lt vector_mul vector_ne vector_sub vector_to_float4 vector_to_halfvec
  vector_to_sparsevec vector_typmod_in version websearch_to_tsquery width width_bucket word_similarity
  word_similarity_commutator_op word_similarity_dist_commutator_op word_similarity_dist_op word_similarity_op xml
  xml_is_well_formed xml_is_well_formed_content xml_is_well_formed_document xmlagg xmlcomment xmlexists xmltext
  xmlvalidate xpath xpath_exists
`);

const OPERATORS = setOf(`
  !! !~ !~* !~~ !~~* # ## #- #<# #<=# #= #> #># #>=# #>> % %# %% %> %>> & && &< &<| &> * *< *<= *<> *= *> *>= + - ->
  ->> -|- / < <#> <% <%> <+> <-> <->> <->>> << <<% <<-> <<<-> <<= <<| <= <=> <> <@ <^ <~> = > >= >> >>= >^ ? ?# ?&
  ?- ?-| ?<@ ?@ ?@> ?| ?|| ?~ @ @-@ @> @? @@ @@@ ^ ^<@ ^? ^@ ^@> ^~ | |&> |/ |>> || ||/ ~ ~* ~<=~ ~<~ ~= ~>=~ ~>~ ~~
  ~~*
`);

export function isBuiltIn(name: string): boolean {
  const [word = ""] = name.split(" ");
  return /^(pg_|hash)/.test(word) || [VOLATILE_FUNCTIONS, OTHER_FUNCTIONS, OPERATORS].some((names) => names.has(word));
}
