"""The word lists behind perturbed inputs."""

# Characters that a pinyin keyboard offers for the same syllable.
_SAME_SOUND = """
在再 的得地 做作坐座 那哪 他她它 吗嘛码 吧把 了乐 是事时市式 有又由油 要药 我窝 你拟 想像向项
请清情 问文 帮绑 找照 可课客 以已一 会回汇 到道倒 多夺 少稍 什神 为位未 不部步 没每 好号
家加价 个各 下夏 上商 去区 来莱 看刊 说硕 用永 买卖 钱前 退推 款宽 货或获 订定 单但 发法
快块 递第 收手首 付服复 费非 账帐 户互 密蜜 登灯 录陆 改该 查察 询寻 换还 修休 保包报 票漂
店电点 酒九 餐参 馆管 景经 间件见 天添 几机 需须 续序 信新心 息西 名明 址只知 话化 务物 流留
运云 送宋 取趣 消销 申身深 优忧 惠慧 券卷 员元原 积基 分份 题提 支之 持迟 开凯 关官观 门们
人任 工公 产铲 品频 质制 量两 坏怀 错措 投头 诉速 评平 荐建 周州 边变 附副 近进 车彻 站占
游邮
"""
HOMOPHONES = {
    character: group.replace(character, "") for group in _SAME_SOUND.split() for character in group
}

_GLOSSARY = """
退款:refund 退货:return 订单:order 发票:invoice 快递:parcel 物流:shipping 价格:price
地址:address 密码:password 账号:account 账户:account 登录:login 客服:support 优惠券:coupon
折扣:discount 会员:membership 支付:payment 取消:cancel 修改:change 查询:check 问题:problem
电话:phone 邮箱:email 时间:time 今天:today 明天:tomorrow 酒店:hotel 餐馆:restaurant
餐厅:restaurant 门票:ticket 地铁:subway 天气:weather 推荐:recommend 评分:rating 服务:service
产品:product 商品:item 保修:warranty 申请:apply 下载:download 文件:file 会议:meeting 报告:report
总结:summarize 翻译:translate 银行:bank 余额:balance 政策:policy 免费:free 帮助:help 航班:flight
预订:book 信息:information 你好:hello 谢谢:thanks
"""
ENGLISH_FOR = dict(pair.split(":") for pair in _GLOSSARY.split())
CHINESE_FOR = {english: chinese for chinese, english in ENGLISH_FOR.items()}

KEYBOARD_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")

# Talk that asks for nothing, to bury a question in.
SMALL_TALK = {
    "zh": (
        "我先说一下情况，可能有点啰嗦。",
        "最近事情比较多，一直没顾上。",
        "今天总算有空坐下来了。",
        "前面写了一段又删掉了，重新写。",
        "家里人也提醒过我好几次。",
        "我平时不太会打字，写得比较慢。",
        "刚才去倒了杯水，现在接着说。",
        "这些都只是背景，不用特别在意。",
    ),
    "en": (
        "Let me give some background first, and it may run long. ",
        "Things have been busy lately and I kept putting this off. ",
        "Today I finally had time to sit down. ",
        "I wrote a paragraph, deleted it, and started again. ",
        "My family has reminded me more than once. ",
        "I am a slow typist, so this is taking a while. ",
        "I just went for a glass of water and now I am back. ",
        "None of this matters much, it is only the setting. ",
    ),
}

ODD_CHARACTERS = (
    *("🙂🙏", "👨‍👩‍👧", "★☆※→", "<b></b>", "&amp;&#39;", '\\n\\"', "{{ }}", "${}%s"),
    *("```", "\u200b\u00a0", "\t\n\n", "～！@#￥…", "𠮷é\u0301", "'\";--"),
)
